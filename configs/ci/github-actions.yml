# Save this as .github/workflows/model.yml. It takes your config to be run.yaml, and this project to
# be the submodule `descent`.
name: model
on: pull_request
permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with: {submodules: true}
      - name: Build the trainer
        run: descent/bootstrap build
      - name: Smoke-test the config
        run: descent/build/trainer --config run.yaml --smoke --junit reports/smoke.xml
      - name: Train main's model
        run: |
          git fetch --depth 1 origin main
          git worktree add --force --detach runs/checkout FETCH_HEAD
          descent/build/trainer --config runs/checkout/run.yaml --set expect=null --out runs/main --quiet
      - name: Gate this change against it
        run: |
          descent/build/trainer --config run.yaml --out runs/change --junit reports/gate.xml \
            --set 'expect.validation_loss={baseline: runs/main, within: 2%}'
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: model-reports
          path: |
            reports
            runs/change/report.html
