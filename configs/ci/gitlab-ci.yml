# Add this job to .gitlab-ci.yml. It takes your config to be run.yaml, and this project to be the
# submodule `descent`.
model-gate:
  image: buildpack-deps:bookworm-scm
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_SUBMODULE_STRATEGY: normal
  script:
    - descent/bootstrap build
    - descent/build/trainer --config run.yaml --smoke --junit reports/smoke.xml
    - git fetch --depth 1 origin main
    - git worktree add --force --detach runs/checkout FETCH_HEAD
    - descent/build/trainer --config runs/checkout/run.yaml --set expect=null --out runs/main --quiet
    - |
      descent/build/trainer --config run.yaml --out runs/change --junit reports/gate.xml \
        --set 'expect.validation_loss={baseline: runs/main, within: 2%}'
  artifacts:
    when: always
    paths: [runs/change/report.html]
    reports:
      junit: reports/*.xml
