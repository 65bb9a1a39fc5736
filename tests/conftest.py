import os

from hypothesis import HealthCheck, settings

from .sandbox import environment

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

environment.link_collection()

# No test may find the developer's own cluster or cloud account.
for variable in list(filter(environment.is_foreign, os.environ)):
    del os.environ[variable]
os.environ.update(environment.settings(kubeconfig="/nonexistent/kubeconfig"))
