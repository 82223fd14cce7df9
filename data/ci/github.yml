# Checks each pull request against the main branch's history. Copy it to .github/workflows/,
# and put in your own spec, bucket and main branch.
name: Evaluate
on:
  pull_request:   # a trial: it is judged against the history, and is never its reference
  push:
    branches: [main]
permissions:
  contents: read
jobs:
  evaluate:
    runs-on: ubuntu-latest
    env:
      SPEC: data/ci/loans.yaml
      REPORTS: s3://your-bucket/reports
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: {python-version: "3.12"}
      - name: Install
        run: pip install -r requirements.txt   # with foldwise[s3], and what your models need
      - name: Evaluate   # exits 3 if a gate fails
        run: foldwise run "$SPEC" --out "$REPORTS" --no-prefect --summary summary.md
        env:
          AWS_ACCESS_KEY_ID: ${{ secrets.AWS_ACCESS_KEY_ID }}
          AWS_SECRET_ACCESS_KEY: ${{ secrets.AWS_SECRET_ACCESS_KEY }}
      - name: Show the summary
        if: ${{ !cancelled() }}
        run: tee -a "$GITHUB_STEP_SUMMARY" < summary.md
