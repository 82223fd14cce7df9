"""Real servers, on loopback. `.ci/run` puts the programs of S3 and PostgreSQL on the path."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from itertools import cycle, islice
from pathlib import Path

import pytest
from filelock import FileLock

from tests.execution.workloads import wait_for

# Each process has its own hundred, below those that the system hands out for port 0.
_FIRST_PORT = 20_000 + os.getpid() % 120 * 100
_PORTS = cycle(range(_FIRST_PORT, _FIRST_PORT + 100))


def free_ports(count):
    """No other test takes one before it is used, or while it is meant to stay closed."""

    def is_free(port):
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return True

    return [*islice(filter(is_free, islice(_PORTS, 100)), count)]


def need(program, package):
    return shutil.which(program) or pytest.skip(f"needs conda-forge's {package} on the path")


@contextmanager
def running(command, log, **options):
    with log.open("w") as file:
        process = subprocess.Popen([*map(str, command)], stdout=file, stderr=file, **options)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def migrate_prefect(home):
    code = "from foldwise.flows.server.process import *; prepare_database(Path(sys.argv[1]))"
    environment = {k: v for k, v in os.environ.items() if not k.startswith("PREFECT_")}
    environment["PREFECT_HOME"] = str(home)
    with FileLock(f"{home}.lock"):  # another of pytest's workers must not copy it half made
        if not (home / "migrated").exists():
            home.mkdir(mode=0o700, exist_ok=True)
            subprocess.run([sys.executable, "-c", code, home], env=environment, check=True)
    return home


@contextmanager
def s3_server(folder):
    """Gives the environment of a client. It has one bucket, named `bucket`."""
    import s3fs

    weed, keys = need("weed", "seaweedfs"), {"accessKey": "tester", "secretKey": "not-a-secret"}
    tester = {"name": "tester", "credentials": [keys], "actions": ["Admin", "Read", "Write"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [tester]}))
    roles = [
        f"{r}.port{grpc}" for r in ("master", "volume", "filer", "s3") for grpc in ("", ".grpc")
    ]
    ports = dict(zip(roles, free_ports(len(roles)), strict=True))
    command = [weed, "server", "-s3", f"-dir={folder}", "-ip=127.0.0.1", "-ip.bind=127.0.0.1"]
    command += [f"-s3.config={folder}/s3.json", "-s3.ip.bind=127.0.0.1", "-s3.port.iceberg=0"]
    command += ["-master.telemetry=false", "-master.volumeSizeLimitMB=64", "-volume.max=50"]
    command += ["-master.peers=none", *(f"-{role}={port}" for role, port in ports.items())]
    url = f"http://127.0.0.1:{ports['s3.port']}"
    client = s3fs.S3FileSystem(key="tester", secret=keys["secretKey"], endpoint_url=url)

    def is_up():
        assert process.poll() is None, (folder / "log").read_text()
        with suppress(OSError):
            socket.create_connection(("127.0.0.1", ports["s3.port"])).close()
            client.makedirs("bucket", exist_ok=True)
            client.pipe_file("bucket/ready", b"yes")  # it listens before it can store
            return True

    with running(command, folder / "log", cwd=folder) as process:
        wait_for(is_up)
        yield {
            "AWS_ENDPOINT_URL": url,
            "AWS_ACCESS_KEY_ID": "tester",
            "AWS_SECRET_ACCESS_KEY": keys["secretKey"],
            "AWS_EC2_METADATA_DISABLED": "true",
        }


@contextmanager
def postgres_server(password):
    """Gives its port. Its one user is `ann`."""
    import psycopg

    initdb, [port] = Path(need("initdb", "postgresql")), free_ports(1)
    user = {"user": "nobody"} if os.geteuid() == 0 else {}  # it refuses to run as root
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch)).chmod(0o777)
        (folder / "password").write_text(password, "utf-8")
        options = ["-U", "ann", "-A", "scram-sha-256", "--pwfile", folder / "password", "--no-sync"]
        subprocess.run([initdb, "-D", "db", *options], cwd=folder, check=True, **user)
        command = [
            initdb.with_name("postgres"),
            "-D",
            "db",
            "-h",
            "127.0.0.1",
            "-p",
            port,
            "-k",
            "",
        ]

        def is_up():
            assert process.poll() is None, (folder / "log").read_text()
            with suppress(psycopg.OperationalError):
                login = {"user": "ann", "password": password, "dbname": "postgres"}
                psycopg.connect(host="127.0.0.1", port=port, **login).close()
                return True

        with running(command, folder / "log", cwd=folder, **user) as process:
            wait_for(is_up)
            yield port
            process.terminate()
            process.wait()
