"""Keeps passwords and tokens out of everything that is shown or saved."""

import os
import re
from urllib.parse import quote, unquote, unquote_plus

VARIABLE = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*)\}")
HIDDEN = "***"

# People leave @ / ? # and spaces unescaped in a password, so it runs to the last @. A user name
# alone may be a token. In `host:8080/a@b` and `host/a?b=c@d` the @ belongs to what follows the host.
_USER = re.compile(r"(?<=://)(?:[^/?#:@\[]*(?:@[^/?#:@]*)?:(?!\d+/[^@]*@[^/:]*$).*|[^/?#]*)@", re.DOTALL)
_QUERY = re.compile(r"[?#;].*", re.DOTALL)
# A query after ${BASE}, a connection string of settings, and a URL that lacks its scheme.
_OUTSIDE_A_URL = re.compile(
    r"\?\w+=.*|\b(password|pwd) *=.*|^[^\s/\\:]{2,}:(?!\\).*@", re.DOTALL | re.IGNORECASE
)
# Here it cannot be told where the secret ends: the @ may lie inside a token, or have been forgotten.
_AT_IN_A_QUERY = re.compile(r"://[^@]*\?[^@]*=[^@]*@")
_PASSWORD_AS_PORT = re.compile(r"[^/?#:\[]*:(?!\d*([/?#;]|$)|\$\{)")
_SECRET_KEY = re.compile("pass|pwd|token|secret|key|sig", re.IGNORECASE)
_URL = re.compile(r"(?<=://)\S*[^\s'\".,:)>]")
_SHORTEST_SETTING = 6  # shorter query values, as in `v=2`, would blot out parts of ordinary words


def redact(text: str) -> str:
    """A location without its user, password and query string. A plain path stays as it is."""
    start, separator, rest = _USER.sub("", text, count=1).partition("://")
    if not separator:
        return _OUTSIDE_A_URL.sub("", text)
    if _AT_IN_A_QUERY.search(text) or _PASSWORD_AS_PORT.match(rest):
        return start + separator + HIDDEN
    return start + separator + _QUERY.sub("", rest)


def expand(location: str) -> str:
    """Put the environment's value for each ${NAME}. An unset one raises KeyError."""
    return VARIABLE.sub(lambda variable: os.environ[variable[1]], location)


def scrub(message: str, location: str) -> str:
    """A library's message without the secrets of the location (as typed) that it is about."""
    hidden = dict.fromkeys(_secrets(expand(location)), HIDDEN)
    hidden |= {os.environ[name]: f"${{{name}}}" for name in VARIABLE.findall(location)}
    spellings = {
        spelling: cover
        for secret, cover in hidden.items()
        for spelling in (secret, unquote(secret), unquote_plus(secret), quote(secret, safe=""))
        if spelling.strip()
    }
    if spellings:
        pattern = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
        message = re.sub(pattern, lambda found: spellings[found[0]], message)
    return _URL.sub(lambda url: redact("://" + url[0]).removeprefix("://"), message)


def _secrets(url: str) -> list[str]:
    """The user, the password and the values in the query string."""
    secrets = []
    if user := _USER.search(url):
        name, _, password = user[0].removesuffix("@").partition(":")
        # A driver that splits the URL at another @ quotes a piece of the password as the host.
        secrets += [name, password, *(piece for piece in re.split(r"[@/?#:]", password) if len(piece) > 2)]
    if "://" in url and (query := _QUERY.search(url)):
        for setting in re.split(r"[&;?#]|%3B", query[0]):
            key, _, value = unquote(setting).partition("=")
            if len(value or key) >= _SHORTEST_SETTING or _SECRET_KEY.search(key):
                secrets += [value or key, setting.partition("=")[2]]
    return secrets
