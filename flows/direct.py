"""--no-prefect: the steps of pipeline.py, in the same order, with nothing recorded."""

from concurrent.futures import ThreadPoolExecutor, as_completed

from evalcore import steps
from evalcore.execution.executor import Executor
from evalcore.results import Result
from evalcore.store.batches import BatchSummary
from foldwise.flows.batching import Specs
from foldwise.tasks.run import Run, Scoring


def evaluate(run: Run, executor: Executor) -> Result:
    plan, out = run.plan, run.settings.out
    run.tell("training", 0)
    threads = ThreadPoolExecutor(executor.workers + 1)
    try:
        futures = {
            threads.submit(steps.train, plan, b, executor, run.cache): b for b in plan.batches
        }
        done = 0.0
        for future in as_completed(futures):
            future.result()
            done += run.share_of(futures[future])
            run.tell("training", done)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
    run.tell("scoring")
    evaluation = steps.refit(plan, steps.assemble(plan, [f.result() for f in futures]), executor)
    run.tell("writing the report")
    return steps.publish(steps.judge(evaluation, out), out, executor).result


def score(scoring: Scoring) -> Result:
    out = scoring.settings.out
    return steps.publish(steps.judge(scoring.evaluation, out), out).result


def batch(specs: Specs) -> BatchSummary:
    return specs.each(lambda path: specs.evaluate(path, evaluate))
