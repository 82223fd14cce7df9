"""The same server, reached through a proxy and by a Prefect worker."""

import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pandas as pd
from s3fs import S3FileSystem

from tests.flows.harness import NO_REUSE, press_ctrl_c, sample, wait_for


def test_a_proxy_that_passes_no_websocket_and_no_summary_costs_warnings_alone(served):
    class Proxy(BaseHTTPRequestHandler):
        def forward(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            answer = httpx.Response(413 if b"-summary" in body else 400)
            if "Upgrade" not in self.headers and b"-summary" not in body:
                url, headers = served.ui + self.path, dict(self.headers)
                answer = onward.request(self.command, url, content=body, headers=headers)
            self.send_response(answer.status_code)
            self.send_header("Content-Length", str(len(answer.content)))
            self.end_headers()
            self.wfile.write(answer.content)

        do_GET = do_POST = do_PATCH = forward

    onward = httpx.Client(limits=NO_REUSE, timeout=60)
    proxy = ThreadingHTTPServer(("127.0.0.1", 0), Proxy)
    threading.Thread(target=proxy.serve_forever, daemon=True).start()
    spec = served.workspace.spec("proxied.yaml", gates=[{"min": 0.9999}])
    env = served.env | {"PREFECT_API_URL": f"http://127.0.0.1:{proxy.server_port}/api"}
    done = served.workspace.run("run", spec, "--jobs", 1, "--out", "reports/team", env=env)
    proxy.shutdown()
    assert done.returncode == 3 and "The run failed a gate" in done.stdout, done.stderr
    assert "let WebSockets through" in done.stderr and "refused the summary" in done.stderr
    [run] = served.runs_named("proxied")
    [link] = (
        a["data"] for a in served.of_run("artifacts", run["id"]) if a["key"] == "proxied-report"
    )
    assert httpx.get(re.search(r"\((.*)\)", link)[1], auth=served.auth).status_code == 200


def test_a_worker_runs_a_deployment_from_prefect_yaml_on_dask(served, workspace, bucket):
    """In a second workspace, whose deployments have names of their own. It writes to a bucket."""
    own = {"PREFECT_WORKER_QUERY_SECONDS": "1", "XDG_CACHE_HOME": str(workspace.home)}
    pool = {"env": served.env, "program": "prefect"}
    with (workspace.home / "worker.log").open("w") as log:
        worker = workspace.start(
            *("worker", "start", "--pool", "foldwise", "--type", "process"),
            *("--install-policy", "never"),
            **pool | {"env": served.env | bucket | own},
            stdout=log,
            stderr=log,
        )
    wait_for(lambda: served.client.get("/work_pools/foldwise").is_success, "the work pool")
    project = workspace.folder / "prefect.yaml"
    project.write_text(project.read_text().replace("  - name: ", "  - name: worker-"))
    deployed = workspace.run("--no-prompt", "deploy", "--all", **pool)
    assert deployed.returncode == 0, deployed.stdout + deployed.stderr

    store = S3FileSystem(
        *(False, bucket["AWS_ENDPOINT_URL"], bucket["AWS_ACCESS_KEY_ID"]),
        bucket["AWS_SECRET_ACCESS_KEY"],
    )
    store.pipe_file("bucket/tables/t.csv", sample().to_csv(index=False).encode())
    given = {"source": "s3://bucket/tables/t.csv", "target": "y", "out": "s3://bucket/worked"}
    given |= {"models": ["linear"], "folds": 3, "options": {"curves": False}}
    state = served.ended(served.launch("evaluate/worker-on-demand", dask="local", jobs=1, **given))
    assert state["name"] == "Completed", state["message"]
    [predictions] = store.glob("bucket/worked/t/*/predictions.parquet")
    assert len(pd.read_parquet(predictions, filesystem=store)) == 2 * 150
    assert not list(workspace.folder.glob("reports/*"))
    press_ctrl_c(worker)
