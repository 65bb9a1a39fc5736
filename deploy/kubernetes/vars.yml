---
# Any variable of the roles can go here.
lifecycle_ttl: 15m
lifecycle_max_deletions: 100
