import pytest

from reportgen.redaction import redact, scrub


@pytest.mark.parametrize(
    ("location", "shown"),
    [
        ("postgresql://ann:pw@db:5432/sales", "postgresql://db:5432/sales"),
        ("postgresql://ann:p@s/s?#w d@db/sales", "postgresql://db/sales"),
        ("postgresql://ann@corp.example:a/b@db/sales", "postgresql://db/sales"),
        ("postgresql://ann:12/pw@db/sales", "postgresql://db/sales"),
        ("postgresql://db/sales?password=pw", "postgresql://db/sales"),
        ("mssql://db;PWD=pw", "mssql://db"),
        ("https://token@host/p.csv", "https://host/p.csv"),
        ("https://host/p.csv?sig=abc#key", "https://host/p.csv"),
        ("https://host:8080/p.csv?user=a@b&sig=abc", "https://***"),
        ("https://host/a@b/p.csv", "https://host/a@b/p.csv"),
        ("${BASE}/p.csv?sig=abc", "${BASE}/p.csv"),
        ("postgresql://ann:pw/sales", "postgresql://***"),
        ("postgresql://db:${PORT}/sales", "postgresql://db:${PORT}/sales"),
        ("postgresql://[::1]:5432/sales", "postgresql://[::1]:5432/sales"),
        ("postgresql:/ann:pw@db/sales", "db/sales"),
        ("host=db password=pw", "host=db "),
        ("C:/runs/a@b.csv", "C:/runs/a@b.csv"),
        ("sqlite:///C:/runs/p.db", "sqlite:///C:/runs/p.db"),
        ("${WAREHOUSE_URL}", "${WAREHOUSE_URL}"),
        ("parts/p?.csv", "parts/p?.csv"),
    ],
)
def test_redact(location, shown):
    assert redact(location) == shown


def test_scrub_covers_each_spelling_of_a_secret(monkeypatch):
    monkeypatch.setenv("KEY", "k3y")
    location = "https://ann:p%40ssw0rd@host/${KEY}/p.csv?sig=t0ken"
    message = "p@ssw0rd, p%40ssw0rd and t0ken failed for k3y at http://b:pw@mirror/p.csv?x=1."
    assert scrub(message, location) == "***, *** and *** failed for ${KEY} at http://mirror/p.csv."
