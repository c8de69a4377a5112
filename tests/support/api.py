"""The JSON API through Django's test client."""

import json
import uuid

from django.test import Client


class Api:
    def __init__(self, token):
        self.client = Client(headers={"Authorization": f"Bearer {token}"})

    def call(self, method, path, body=None, status=None, **query):
        data = body if isinstance(body, str | bytes) else json.dumps(body) if body is not None else ""
        response = self.client.generic(method, f"/api/v1{path}", data, "application/json", query_params=query)
        assert response.status_code == status if status else response.status_code < 300, response.content
        return response.json()

    def get(self, path, status=None, **query):
        return self.call("GET", path, status=status, **query)

    def post(self, path, status=None, **body):
        return self.call("POST", path, body, status)

    def refusal(self, path, status, **body):
        return self.post(path, status, **body)["error"]["message"]

    def tool(self, name, **arguments):
        return self.post(f"/tools/{name}", arguments=arguments)["result"]

    def send(self, kind, **fields):
        return self.post("/events", events=[{"id": uuid.uuid4().hex, "kind": kind} | fields])

    def reading(self, sense, mind="default", **query):
        return self.get(f"/minds/{mind}/senses", **query)[sense]["reading"]

    def add_life(self, id="mentor", **fields):
        return self.post(
            "/lives", **{"id": id, "name": id.title(), "category": "business", "persona": f"You are {id}."} | fields
        )
