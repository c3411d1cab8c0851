"""Other places in which to run a job: a container, or a Dask cluster."""
