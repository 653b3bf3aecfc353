"""An MCP server written by hand, so that it can do what the SDK's own would not. It speaks 2025-06-18."""

import json
import sys

ANY = {"type": "object"}
COUNT = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}


class OddServer:
    def __init__(self):
        self.calls = []
        self.tools = [
            {"name": "bare", "inputSchema": {}},
            {"name": "broken", "inputSchema": {"properties": [], "required": True}, "annotations": "none"},
            {"description": "It has no name."},
            {"name": "misfit", "inputSchema": ANY, "outputSchema": COUNT},
            {"name": "search", "inputSchema": ANY, "annotations": {"readOnlyHint": True}},
            {"name": "change", "inputSchema": ANY},
        ]

    def answer(self, request):
        """The messages to send back."""
        if "id" not in request:
            return []
        reply = {"jsonrpc": "2.0", "id": request["id"]}
        match request["method"]:
            case "initialize":
                about = {"name": "odd", "version": "1"}
                abilities = {"tools": {"listChanged": True}}
                return [
                    reply
                    | {
                        "result": {
                            "protocolVersion": "2025-06-18",
                            "capabilities": abilities,
                            "serverInfo": about,
                        }
                    }
                ]
            case "tools/list":
                return [reply | {"result": {"tools": self.tools, "nextCursor": "again"}}]
            case "tools/call":
                return [
                    *self._call(request["params"]["name"]),
                    reply | {"result": self._result(request["params"]["name"])},
                ]
        return [reply | {"error": {"code": -32601, "message": "No such method"}}]

    def _call(self, name):
        self.calls.append(name)
        if name != "change":
            return []
        self.tools[0] = {"name": "bare", "inputSchema": COUNT}
        self.tools.append({"name": "added", "inputSchema": ANY})
        return [{"jsonrpc": "2.0", "method": "notifications/tools/list_changed"}]

    def _result(self, name):
        blocks = [
            {"type": "text", "text": "the answer"},
            {"type": "image", "data": "AA==", "mimeType": "image/png"},
        ]
        return {"content": blocks} | ({"structuredContent": {"n": "one"}} if name == "misfit" else {})


if __name__ == "__main__":
    server = OddServer()
    for line in sys.stdin:
        for message in server.answer(json.loads(line)):
            print(json.dumps(message), flush=True)
