"""A model that plays a script, in the wire formats of Anthropic, OpenAI and Google."""

import json
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Call:
    """A tool call. Text for `arguments` makes it a free-form one."""

    tool: str
    arguments: Json | str


# Text ends the turn.
Move = Call | str


@dataclass
class Conversation:
    """The moves still to make, and what the model had been told before each one it made."""

    script: Iterator[Move]
    prompts: list[str] = field(default_factory=list)

    def advance(self, request: Json) -> Move:
        self.prompts.append(json.dumps(request, ensure_ascii=False))
        # Each answer differs, or a client's own repetition detector would end a loop for us.
        return next(self.script, f"Finished, for the {len(self.prompts)}th time.")


def anthropic_events(move: Move, serial: int) -> list[Json]:
    block: Json
    if isinstance(move, Call):
        block = {"type": "tool_use", "id": f"toolu_{serial}", "name": move.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(move.arguments)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": move}
    usage = {"input_tokens": 1, "output_tokens": 1}
    opening = {"id": f"msg_{serial}", "type": "message", "role": "assistant", "model": "script"}
    ending = {"stop_reason": "tool_use" if isinstance(move, Call) else "end_turn"}
    return [
        {"type": "message_start", "message": opening | {"content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": ending, "usage": usage},
        {"type": "message_stop"},
    ]


def openai_events(move: Move, serial: int) -> list[Json]:
    item: Json
    match move:
        case Call(tool, str(text)):
            item = {"type": "custom_tool_call", "name": tool, "input": text}
        case Call(tool, arguments):
            item = {"type": "function_call", "name": tool, "arguments": json.dumps(arguments)}
        case _:
            content = [{"type": "output_text", "text": move}]
            item = {"type": "message", "role": "assistant", "content": content}
    item["call_id" if isinstance(move, Call) else "id"] = f"item_{serial}"
    response = {"id": f"response_{serial}"}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response},
    ]


def google_answer(move: Move) -> Json:
    part: Json = {"text": move}
    if isinstance(move, Call):
        call = {"name": move.tool, "args": move.arguments}
        part = {"functionCall": call, "thoughtSignature": "c2NyaXB0"}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return {"candidates": [candidate]}


def google_aside(request: Json) -> Json:
    """Gemini CLI asks its model whether the conversation is stuck; zeroes say that it is not."""
    schema = request.get("generationConfig", {}).get("responseJsonSchema", {})
    blanks = {
        name: 0 if str(shape.get("type")).lower() == "number" else "no"
        for name, shape in schema.get("properties", {}).items()
    }
    return google_answer(json.dumps(blanks))


def respond(conversation: Conversation, path: str, request: Json) -> Json | list[Json]:
    """One document, or a stream of events. Only the agent's own requests take a move."""
    serial = len(conversation.prompts)
    if "count" in path.lower():
        return {"input_tokens": 1, "totalTokens": 1}
    if "/messages" in path:
        move = conversation.advance(request) if request.get("tools") else "An aside."
        return anthropic_events(move, serial)
    if "/responses" in path:
        return openai_events(conversation.advance(request), serial)
    if "streamGenerateContent" in path:
        return [google_answer(conversation.advance(request))]
    return google_aside(request)


def server_sent(event: Json) -> str:
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


@contextmanager
def serve(script: Iterable[Move]) -> Iterator[tuple[str, Conversation]]:
    """Plays `script` on a loopback port, and gives its address."""
    conversation = Conversation(iter(script))
    one_at_a_time = threading.Lock()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["content-length"])))
            with one_at_a_time:
                answer = respond(conversation, self.path, request)
            if isinstance(answer, list):
                kind, body = "text/event-stream", "".join(map(server_sent, answer))
            else:
                kind, body = "application/json", json.dumps(answer)
            self.send_response(200)
            self.send_header("content-type", kind)
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, format: str, *args: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", conversation
        finally:
            server.shutdown()
