"""LM Studio, llama-server, vLLM, mlx_lm.server, and any other server of OpenAI's chat protocol."""

import os
import re
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from typing import Any

import httpx

from codeteam.errors import SetupError
from codeteam.models.chat import CallFailed, Chat, Chunk, Model
from codeteam.models.clients import through_openai
from codeteam.models.grammar import compact_grammar
from codeteam.models.http import direct_http, refusal, retrying
from codeteam.models.server import Server
from codeteam.models.wire import Event, Wire
from codeteam.settings import KEY_VARIABLE, PROFILES

USUAL_PORTS = [1234, 8080, 8000]  # LM Studio; llama-server and MLX; vLLM
_STARTED_WITH = "default_model"  # MLX's name for it, which it does not list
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
        super().__init__(base_url, "The model server", through_openai)
        self._told: dict[str, object] = {}  # by model: what would differ if it were started in another way
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not re.fullmatch("[ -~]*", self._key):
            raise SetupError(f"{KEY_VARIABLE} holds characters that no key has.")
        self._http = direct_http(base_url, {"Authorization": f"Bearer {self._key}"} if self._key else {})
        try:
            self.served = retrying()(self._describe)
        except CallFailed as failure:
            raise SetupError(self.explain(failure, "its models")) from None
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
        is_empty = True
        with closing(super().stream(chat, is_over)) as chunks:
            for chunk in chunks:
                is_empty &= not (chunk.text or chunk.thinking or chunk.done_reason)
                yield chunk
        if is_empty and self.name == "LM Studio" and not is_over():  # as it may answer a prompt that is too long
            yield Chunk(done_reason="overflow")
        elif is_empty:
            raise CallFailed("its answer was empty, perhaps for a prompt that is too long", 500)

    def identity(self, model: Model) -> list[object]:
        return [self.base_url, self.name, self.version, model.name, self._told.get(model.name)]

    def explain(self, failure: CallFailed, model: str) -> str:
        server = f"{self.name} at {self.base_url}"
        if failure.status is None:
            return f"{server} stopped answering ({failure}). Start it again."
        if failure.status in (401, 403):
            return f"{server} {'refuses the key' if self._key else 'wants a key'}. {_WRONG_KEY}"
        cause = str(failure).replace(self._key, "(the key)") if self._key else failure  # a server may quote it
        return f"{server} could not serve {model}: {cause}. Its own log may say more."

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
            weights = [meta.get("size"), entry.get("root"), details.get(name, {}).get("size_bytes")]
            self._told[name] = [*weights, llama.get("model_path"), llama.get("chat_template")]
            window = meta.get("n_ctx") or entry.get("max_model_len") or running.get(name, {}).get("context_length")
            models.append(
                Model(
                    name,
                    max_context=window or llama.get("default_generation_settings", {}).get("n_ctx"),
                    thinks="enable_thinking" in llama.get("chat_template", ""),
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

    def _wire(self, chat: Chat, is_over: Callable[[], bool]) -> Wire:
        return Wire(self.base_url, is_over, _read_counts, self._fields(chat), self._key)

    def _fields(self, chat: Chat) -> dict[str, Any]:
        """What libraries lack, rename or act on themselves."""
        options = chat.options
        body = {
            "max_tokens": options["num_predict"],
            "stream_options": {"include_usage": True},
            "chat_template_kwargs": {"enable_thinking": chat.think},
        }
        if self.name == "LM Studio":  # the others may refuse this value, and LM Studio penalises repeats by default
            body |= {"repeat_penalty": options.get("repeat_penalty", 1.0)}
            body |= {} if chat.think else {"reasoning_effort": "low" if chat.model.always_thinks else "none"}
        if self.name == "vLLM" and chat.messages[-1]["role"] == "assistant":
            body |= {"continue_final_message": True, "add_generation_prompt": False}
        if self.name == "llama-server":
            body["timings_per_token"] = True  # so that a reply that we end has its counts too
            # A grammar binds from the first new token, so it allows neither thinking nor a begun answer.
            is_bare = not (chat.think or chat.model.always_thinks) and chat.messages[-1]["role"] != "assistant"
            if chat.schema and is_bare and (rules := compact_grammar(chat.schema)):
                return body | {"grammar": rules}
        if chat.schema:
            body["response_format"] = {"type": "json_schema", "json_schema": {"name": "answer", "schema": chat.schema}}
        return body


def _read_counts(event: Event) -> Chunk:
    usage, timings = event.get("usage") or {}, event.get("timings") or {}
    cached = timings.get("cache_n") or (usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
    return Chunk(
        done_reason=(event.get("choices") or [{}])[0].get("finish_reason") or "",
        prompt_tokens=usage.get("prompt_tokens") or cached + (timings.get("prompt_n") or 0),
        output_tokens=usage.get("completion_tokens") or timings.get("predicted_n") or 0,
        write_seconds=(timings.get("predicted_ms") or 0) / 1000,
        cached_tokens=cached,
    )
