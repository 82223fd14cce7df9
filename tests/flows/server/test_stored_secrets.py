"""A password never reaches a Prefect server's database or its log."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalcore.core.addresses import hide_password, secret_pattern
from foldwise.flows.server.secrets import with_secrets_aside, without_secrets
from tests.flows.test_secrets import PASSWORDS

FORMS = st.sampled_from(
    [
        "postgresql://ann:{}@db:5432/sales",
        "mssql://db/sales?driver=x&PWD={}",
        "HTTPS://ann:{}@example.com/t.csv",
        "https://example.com:8443/t.csv?X-Amz-Signature={}",
    ]
)


@settings(max_examples=200)
@given(form=FORMS, password=PASSWORDS)
def test_the_schema_finds_each_secret_and_none_once_it_is_set_aside(form, password):
    address = form.format(password)
    assert re.search(secret_pattern(), address)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("os.environ", {})
        aside = with_secrets_aside({"options": {"models": [address]}})
    [shown] = aside["options"]["models"]
    assert "Qzx" not in shown and not re.search(secret_pattern(), shown)
    assert without_secrets(aside) == aside


@pytest.mark.parametrize(
    "address",
    [
        "data/wine.csv",
        "${TABLE}",
        "s3://bucket/a:b@2.csv",
        "tcp://scheduler:8786",
        "sqlite:///c:/sales.db",
        "postgresql://ann@db:5432/sales",
        "postgresql://db:${PORT}/sales",
        "postgresql://ann:${PASSWORD}@db:${PORT}/sales",
        "https://${TOKEN}@example.com/t.csv",
        "https://example.com:8443/t@2.csv?token=${TOKEN}&format=csv",
    ],
)
def test_an_address_with_no_secret_is_let_through(address):
    assert hide_password(address) == address and not re.search(secret_pattern(), address)
