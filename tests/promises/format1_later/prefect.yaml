# Deployments and schedules, for `foldwise serve` and for `prefect deploy --all`.
# To schedule a spec, copy the `nightly` entry and change its name, source and cron.
# Paths are relative to this folder.
name: foldwise

definitions:
  # Only workers use the pool. They run in the folder that they were started in.
  work_pool: &pool
    name: foldwise
    job_variables:
      working_dir: .
  # A run that comes due while the last one is still going is cancelled.
  one_at_a_time: &one_at_a_time
    limit: 1
    collision_strategy: CANCEL_NEW

pull:
  - prefect.deployments.steps.set_working_directory:
      directory: .

deployments:
  - name: on-demand
    description: Evaluate models on a table or a spec.
    entrypoint: foldwise.flows.evaluate.evaluate
    work_pool: *pool

  - name: predictions
    description: Score predictions that were made elsewhere.
    entrypoint: foldwise.flows.score.score
    work_pool: *pool

  - name: nightly
    description: Evaluate one spec every night, and check its gates.
    entrypoint: foldwise.flows.evaluate.evaluate
    parameters:
      source: data/breast_cancer.yaml
    schedules:
      - cron: "0 2 * * *"
        timezone: UTC
    concurrency_limit: *one_at_a_time
    work_pool: *pool

  - name: watch
    description: Score the model in use on the latest rows, every night, and check its gates.
    entrypoint: foldwise.flows.evaluate.evaluate
    parameters:
      source: data/watch.yaml
    schedules:
      - cron: "0 3 * * *"
        timezone: UTC
    concurrency_limit: *one_at_a_time
    work_pool: *pool

  - name: weekly
    description: Evaluate every spec in a folder, once a week.
    entrypoint: foldwise.flows.batch.batch
    parameters:
      specs: [data]
    schedules:
      - cron: "0 4 * * 1"
        timezone: UTC
    concurrency_limit: *one_at_a_time
    work_pool: *pool
