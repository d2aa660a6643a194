"""LM Studio, llama-server, vLLM, mlx_lm.server, and any other server of OpenAI's chat protocol."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, suppress
from typing import Any

import httpx

from codeteam.errors import SetupError
from codeteam.models.http import direct_http, error_text, refusal, retrying, stream_lines
from codeteam.models.server import CallFailed, Chat, Chunk, Model, Server
from codeteam.settings import KEY_VARIABLE, PROFILES

USUAL_PORTS = [1234, 8080, 8000]  # LM Studio; llama-server and MLX; vLLM
_STARTED_WITH = "default_model"  # MLX's name for it, which it does not list
_SIZE_IN_NAME = re.compile(r"(?<![a-z\d.])(\d+(?:\.\d+)?)b(?![a-z\d])", re.I)
_WRONG_KEY = f"Put its key in the variable {KEY_VARIABLE}."


def answers_at(base_url: str) -> bool:
    """Asked with no key, as the user has not chosen this server."""
    with suppress(httpx.HTTPError, ValueError, AttributeError):
        return isinstance(direct_http(base_url).get("/v1/models", timeout=1).json().get("data"), list)
    return False


class OpenAICompatible(Server):
    setting = "api_base"

    def __init__(self, base_url: str) -> None:
        """Asks what it serves. Raises SetupError."""
        super().__init__(base_url, "The model server")
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not re.fullmatch("[ -~]*", self._key):
            raise SetupError(f"{KEY_VARIABLE} holds characters that no key has.")
        self._http = direct_http(base_url, {"Authorization": f"Bearer {self._key}"} if self._key else {})
        try:
            self.served = retrying()(self._describe)
        except CallFailed as failure:
            raise SetupError(self.explain(self._without_key(failure), "its models")) from None
        except (httpx.HTTPError, ValueError, LookupError, TypeError, AttributeError):
            raise SetupError(
                f"No OpenAI-compatible server answers at {base_url}/v1. Start it, or correct --api-base."
            ) from None

    def model(self, name: str) -> Model:
        """The only model that is served stands in for a profile's, which the user did not name."""
        if name == _STARTED_WITH:
            return Model(name)
        if found := next((it for it in self.served if it.name.lower() == name.lower()), None):
            return found
        loaded = [it for it in self.served if it.max_context] or self.served
        is_default = any(name in (it.architect, it.coder) for it in PROFILES.values())
        if is_default and len(loaded) == 1:
            return loaded[0]
        if not self.served:
            raise SetupError(f"{self.name} at {self.base_url} has no model. Load one there.")
        lack = "has several models" if is_default else f"has no model {name}"
        names = ", ".join(it.name for it in self.served[:20])
        raise SetupError(f"{self.name} at {self.base_url} {lack}. Choose with --model: {names}.")

    def stream(self, chat: Chat, is_over: Callable[[], bool]) -> Generator[Chunk, None, None]:
        try:
            with closing(stream_lines(self._http, "/v1/chat/completions", self._body(chat), is_over)) as lines:
                is_empty = True
                for chunk in _read_events(lines):
                    is_empty &= not (chunk.text or chunk.thinking or chunk.done_reason)
                    yield chunk
            if is_empty and self.name == "LM Studio" and not is_over():  # as it may answer a prompt that is too long
                yield Chunk(done_reason="overflow")
            elif is_empty:
                raise CallFailed("its answer was empty, perhaps for a prompt that is too long", 500)
        except CallFailed as failure:
            raise self._without_key(failure) from None
        except (ValueError, LookupError, TypeError, AttributeError):
            raise CallFailed("its answer is not a chat's", 500) from None

    def explain(self, failure: CallFailed, model: str) -> str:
        server = f"{self.name} at {self.base_url}"
        if failure.status is None:
            return f"{server} stopped answering ({failure}). Start it again."
        if failure.status in (401, 403):
            return f"{server} {'refuses the key' if self._key else 'wants a key'}. {_WRONG_KEY}"
        return f"{server} could not serve {model}: {failure}. Its own log may say more."

    def _describe(self) -> list[Model]:
        """Each server tells its window and its slots in a place of its own, or not at all."""
        response = self._http.get("/v1/models")
        if response.status_code in (401, 403, 503):
            raise refusal(response)
        listed = response.json()["data"]
        llama, studio = self._optional("/props"), self._optional("/api/v1/models").get("models") or []
        details = {it["key"]: it for it in studio if "key" in it}
        running = {instance["id"]: instance["config"] for it in studio for instance in it.get("loaded_instances", [])}
        if "total_slots" in llama:
            self.name, self.version, self.slots = "llama-server", llama.get("build_info", ""), llama["total_slots"]
        elif details:
            self.name, self.slots = "LM Studio", min((it.get("parallel") or 1 for it in running.values()), default=1)
        elif any(it.get("owned_by") == "vllm" for it in listed):
            self.name = "vLLM"
        models = []
        for entry in listed:
            name, meta = entry["id"], entry.get("meta") or {}
            if details.get(name, {}).get("type") == "embedding":
                continue
            size = _SIZE_IN_NAME.search(name)
            window = meta.get("n_ctx") or entry.get("max_model_len") or running.get(name, {}).get("context_length")
            models.append(
                Model(
                    name,
                    max_context=window or llama.get("default_generation_settings", {}).get("n_ctx"),
                    thinks="enable_thinking" in llama.get("chat_template", ""),
                    parameters=meta.get("n_params") or (int(float(size[1]) * 1e9) if size else None),
                )
            )
        return models

    def _optional(self, path: str) -> dict[str, Any]:
        response = self._http.get(path)
        if response.status_code == 401 and path == "/props":  # llama-server lists its models without the key
            raise refusal(response)
        with suppress(ValueError):
            return dict(response.json()) if response.is_success else {}
        return {}

    def _body(self, chat: Chat) -> dict[str, Any]:
        options = chat.options
        body = {name: options[name] for name in ("temperature", "seed", "stop") if name in options} | {
            "model": chat.model.name,
            "messages": chat.messages,
            "max_tokens": options["num_predict"],
            "stream": True,
            "stream_options": {"include_usage": True},
            "chat_template_kwargs": {"enable_thinking": chat.think},
        }
        if self.name == "LM Studio":  # the others may refuse this value, and LM Studio penalises repeats by default
            body |= {"repeat_penalty": options.get("repeat_penalty", 1.0)}
            body |= {} if chat.think else {"reasoning_effort": "low" if chat.model.always_thinks else "none"}
        if self.name == "vLLM" and chat.messages[-1]["role"] == "assistant":
            body |= {"continue_final_message": True, "add_generation_prompt": False}
        if chat.schema:
            body["response_format"] = {"type": "json_schema", "json_schema": {"name": "answer", "schema": chat.schema}}
        return body | ({"tools": chat.tools} if chat.tools else {})

    def _without_key(self, failure: CallFailed) -> CallFailed:
        """A server may quote it in an error, and errors are journalled."""
        return CallFailed(str(failure).replace(self._key, "(the key)"), failure.status) if self._key else failure


def _read_events(lines: Iterable[bytes]) -> Iterator[Chunk]:
    """A tool call comes in pieces, and becomes JSON text, as some models write it anyway."""
    calls: dict[int, dict[str, str]] = defaultdict(lambda: {"name": "", "arguments": ""})
    for line in lines:
        data = line.removeprefix(b"data:").strip()
        if not data.startswith(b"{"):
            continue  # a comment that keeps the connection alive, an event's name, or [DONE]
        event = json.loads(data)
        if event.get("error"):
            raise CallFailed(error_text(event), 500)
        choice, usage = (event.get("choices") or [{}])[0], event.get("usage") or {}
        delta, reason = choice.get("delta") or {}, choice.get("finish_reason") or ""
        for call in delta.get("tool_calls") or []:
            for part, written in calls[call.get("index", 0)].items():
                calls[call.get("index", 0)][part] = written + (call["function"].get(part) or "")
        text = delta.get("content") or ""
        for call in calls.values() if reason else ():
            text += f'{{"name": {json.dumps(call["name"])}, "arguments": {call["arguments"] or "{}"}}}\n'
        yield Chunk(
            text,
            delta.get("reasoning_content") or delta.get("reasoning") or "",
            "stop" if reason == "tool_calls" else reason,
            usage.get("prompt_tokens") or 0,
            usage.get("completion_tokens") or 0,
            ((event.get("timings") or {}).get("predicted_ms") or 0) / 1000,
        )
