summary: Wait for today's station list and count it
description: Two sensors wait side by side for bikeList/{yyyymmdd}/bikeList.csv. Its rows are counted only if both are ready.
schema:
  order: [date, poke_interval, poke_timeout, reschedule_interval, reschedule_timeout]
value:
  modules:
    - id: plan
      summary: Settle the day and the times
      value:
        type: script
        path: f/fantail/seoul/plan_bike_list
        input_transforms:
          date: { type: javascript, expr: flow_input.date }
          poke_interval: { type: javascript, expr: flow_input.poke_interval }
          poke_timeout: { type: javascript, expr: flow_input.poke_timeout }
          reschedule_interval: { type: javascript, expr: flow_input.reschedule_interval }
          reschedule_timeout: { type: javascript, expr: flow_input.reschedule_timeout }

    - id: sensors
      summary: Wait side by side
      value:
        type: branchall
        parallel: true
        # A branch's failure is let through, so that the next step can fail the run with the sensor's own error.
        branches:
          - summary: Poke mode
            skip_failure: true
            modules:
              - id: wait_in_job
                summary: Wait in one job, or fail
                value:
                  type: flow
                  path: f/fantail/wait_for_file
                  input_transforms:
                    path: { type: javascript, expr: results.plan.path }
                    mode: { type: static, value: poke }
                    poke_interval: { type: javascript, expr: results.plan.poke_interval }
                    timeout: { type: javascript, expr: results.plan.poke_timeout }
          - summary: Reschedule mode
            skip_failure: true
            modules:
              - id: wait_without_worker
                summary: Wait holding no worker, or skip
                value:
                  type: flow
                  path: f/fantail/wait_for_file
                  input_transforms:
                    path: { type: javascript, expr: results.plan.path }
                    mode: { type: static, value: reschedule }
                    poke_interval: { type: javascript, expr: results.plan.reschedule_interval }
                    timeout: { type: javascript, expr: results.plan.reschedule_timeout }
                    soft_fail: { type: static, value: true }

    - id: both_ready
      summary: Go on only if both are ready
      value:
        type: script
        path: f/fantail/sensors/join_sensors
        input_transforms:
          sensors: { type: javascript, expr: previous_result }
      stop_after_if: { expr: result.status === "skipped", skip_if_stopped: true }

    - id: count
      summary: Count the lines and rows
      value:
        type: script
        path: f/fantail/sensors/count_rows
        input_transforms:
          file_root: { type: static, value: "$res:f/fantail/file_root" }
          path: { type: javascript, expr: results.plan.path }

    - id: report
      summary: Report the count
      value:
        type: script
        path: f/fantail/seoul/report_bike_list
        input_transforms:
          date: { type: javascript, expr: results.plan.date }
          count: { type: javascript, expr: results.count }
