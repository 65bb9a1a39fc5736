---
# "" is unset. meta/argument_specs.yml says what each one means.
retirement_rules: ""
