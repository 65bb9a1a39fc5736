---
# Written by `make reference`. Each is unset, and docs/variables.md says what that means.
retirement_rules:
