"""A real S3 server on this machine. A test module or conftest.py imports both fixtures."""

import os
from uuid import uuid4

import pytest


@pytest.fixture(scope="session")
def s3_server():
    """The server's address."""
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer(ip_address="127.0.0.1", port=0, verbose=False)
    server.start()
    host, port = server.get_host_and_port()
    yield f"http://{host}:{port}"
    server.stop()


@pytest.fixture
def bucket(s3_server, monkeypatch):
    """The URL of a new, empty bucket. The environment leads this process and its children to it alone."""
    for variable in list(os.environ):
        if variable.startswith(("AWS_", "FSSPEC_")) or variable.lower().endswith("_proxy"):
            monkeypatch.delenv(variable)
    settings = {
        "AWS_ENDPOINT_URL": s3_server,
        "AWS_ALLOW_HTTP": "true",
        "AWS_ACCESS_KEY_ID": "dummy-key",
        "AWS_SECRET_ACCESS_KEY": "dummy-secret",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    }
    for variable, value in settings.items():
        monkeypatch.setenv(variable, value)
    name = f"bucket-{uuid4().hex}"
    s3_client().create_bucket(Bucket=name)
    return f"s3://{name}"


def s3_client():
    """Another user of the server, for a test that has a `bucket`."""
    import boto3

    return boto3.Session().client("s3", endpoint_url=os.environ["AWS_ENDPOINT_URL"])
