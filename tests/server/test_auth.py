import json

import pytest
from websockets.exceptions import InvalidStatus

BODY = json.dumps({"input": "Hi.", "response_format": "pcm"})


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "LocalHost:1"}, 200),
        ({"Host": "[::1]:8880"}, 200),
        ({"Host": "host.docker.internal:8880"}, 200),
        ({"Host": "localhost:1", "Origin": "http://localhost:1"}, 200),
        ({"Host": "other.example"}, 403),
        ({"Host": "localhost.other.example"}, 403),
        ({"Host": "127.0.0.1.other.example", "Origin": "http://127.0.0.1.other.example"}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost:1", "Origin": "http://localhost:2"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "no-cors"}, 403),
    ],
)
def test_hosts_and_origins(server, headers, status):
    response = server.request("POST", "/v1/audio/speech", BODY, headers)
    assert response.status == status
    assert "Access-Control-Allow-Origin" not in response.headers


def test_a_link_from_another_site_opens_the_page(server):
    assert (
        server.request("GET", "/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"}).status == 200
    )


def test_another_site_cannot_open_a_socket(server):
    with pytest.raises(InvalidStatus, match="403"), server.agent(origin="https://other.example"):
        pass


def test_allowed_hosts_and_origins(guarded):
    site = {"Origin": "https://chat.example"}
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization"}
    for method, headers in (("OPTIONS", site | asking), ("POST", site | guarded.authorization)):
        response = guarded.request(method, "/v1/audio/speech", BODY, headers)
        assert (response.status, response.headers["Access-Control-Allow-Origin"]) == (200, site["Origin"])
    for headers, status in (({"Host": "speech.example"}, 200), ({"Origin": "https://chat.example.other.example"}, 403)):
        assert guarded.request("GET", "/health", headers=headers).status == status


@pytest.mark.parametrize("header", [None, "Bearer wrong", "Bearer s3cret", "Bearer é", "Basic s3cret/+="])
def test_a_wrong_key_is_refused(guarded, header):
    headers = {"Authorization": header} if header else {}
    for method, path in (("POST", "/v1/audio/speech"), ("GET", "/metrics"), ("GET", "/v1/models")):
        response = guarded.request(method, path, BODY, headers)
        assert (response.status, json.loads(response.data)["error"]["code"]) == (401, "invalid_api_key")
    with pytest.raises(InvalidStatus, match="401"), guarded.agent(additional_headers=headers):
        pass


def test_what_needs_no_key(guarded):
    for path in ("/", "/page.js", "/health", "/v1/audio/models", "/v1/audio/voices"):
        response = guarded.request("GET", path, headers={})
        assert response.status == 200
    assert json.loads(response.data)["voices"][0]["id"] == "finch"
