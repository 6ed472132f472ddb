rule_files: [rules.yml]
tests:
  - interval: 1m
    input_series:
      - series: coinstr_coroutines_live{function="leaky"}
        values: 0+10x180
      - series: coinstr_coroutines_live{function="steady"}
        values: 5000+0x180
      - series: coinstr_coroutines_live{function="burst"}
        values: 10+0x130 5000+0x20 10+0x30
    alert_rule_test:
      - eval_time: 150m
        alertname: CoroutinesPileUp
        exp_alerts:
          - exp_labels: {function: leaky}
            exp_annotations: {summary: Live coroutines of leaky keep growing}
