"""A bot that asks a language model, at any OpenAI-compatible endpoint.

LLM_URL      the base URL, to which /chat/completions is added. There is no default
LLM_MODEL    the model's name
LLM_KEY      sent as a bearer token, if it is set
LLM_SECONDS  the most to spend on one decision (60)

arbiter play 'python llm_bot.py' house:random --time none --rule setup=auto
"""

import asyncio
import json
import os
import sys
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from arbiter_bot import AsyncBot, GameStart, Order, Position, Resign, orders, run, text

MAX_TRIES = 3
MAX_RESPONSE_BYTES = 1 << 20

Message = dict[str, str]


class ModelBot(AsyncBot):
    def __init__(self, start: GameStart) -> None:
        super().__init__(start)
        self.rules = {"role": "system", "content": text.describe_game(self.game)}
        self.chat: list[Message] = []
        self.rejections = 0

    async def decide(self, position: Position) -> Order:
        if rejection := position.rejection:
            self.rejections += 1
            self.add_user_message(f"Refused: {rejection.message}. Give another order.")
        else:
            self.rejections = 0
            self.chat = [self.rules]
            self.add_user_message(text.render(position))
        if self.rejections >= 2:
            return self.fall_back(position, "a third illegal order would forfeit")

        seconds = float(os.environ.get("LLM_SECONDS", "60"))
        if position.time_left is not None:
            seconds = min(seconds, position.time_left / 2)
        try:
            order = await asyncio.wait_for(self.ask_model(seconds), seconds)
        except asyncio.TimeoutError:
            return self.fall_back(position, f"no answer in {seconds:.1f} s")
        return order or self.fall_back(position, f"no order in {MAX_TRIES} tries")

    async def ask_model(self, seconds: float) -> Order | None:
        for attempt in range(MAX_TRIES):
            try:
                response = await asyncio.to_thread(post, self.chat[:], seconds)
                answer = self.record_answer(response)
                return text.parse_order(answer, self.board)
            except text.OrderTextError as error:
                self.add_user_message(f"{error}. End with one order, alone on its line.")
            except HTTPError as error:
                said = f"the endpoint answered {error.code}: {provider_words(error)}"
                self.report(said)
                is_passing = error.code in (408, 429) or error.code >= 500
                if not is_passing or "insufficient_quota" in said:
                    raise Resign(said) from None
                wait = error.headers.get("Retry-After", "")
                await asyncio.sleep(int(wait) if wait.isdecimal() else 2**attempt)
            except (OSError, HTTPException) as error:
                self.report(f"the endpoint failed: {error}")
                await asyncio.sleep(2**attempt)
            except (ValueError, LookupError, TypeError, AttributeError) as error:
                self.report(f"the endpoint's answer is no chat completion: {error!r}")
        return None

    def record_answer(self, response: Any) -> str:
        usage = response.get("usage") or {}
        self.count("input_tokens", usage.get("prompt_tokens") or 0)
        self.count("output_tokens", usage.get("completion_tokens") or 0)
        choice = response["choices"][0]
        content = choice["message"].get("content") or ""
        if isinstance(content, list):
            content = "".join(part["text"] for part in content if part.get("type") == "text")
        answer = str(content)
        self.chat.append({"role": "assistant", "content": answer})
        self.note(answer[-300:])
        if choice.get("finish_reason") in ("length", "content_filter"):
            raise text.OrderTextError("the answer was cut off; be brief")
        return answer

    def report(self, failure: str) -> None:
        """Both in the replay and in the bot's log."""
        self.note(failure)
        print(failure, file=sys.stderr)

    def add_user_message(self, content: str) -> None:
        self.chat.append({"role": "user", "content": content})

    def fall_back(self, position: Position, why: str) -> Order:
        self.note(f"playing plainly: {why}")
        self.count("fallbacks")
        claims = position.legal.claims
        return orders.claim(claims[0]) if claims else orders.plainest(position.legal)


def provider_words(error: HTTPError) -> str:
    try:
        body = error.read(MAX_RESPONSE_BYTES).decode(errors="replace")
    except (OSError, HTTPException):
        body = ""
    # Some providers quote the key that they refuse.
    if key := os.environ.get("LLM_KEY", "").strip():
        body = body.replace(key, "[key]")
    return " ".join(body.split())[:600] or error.reason


def post(chat: list[Message], seconds: float) -> Any:
    body = json.dumps({"model": os.environ["LLM_MODEL"], "messages": chat}).encode()
    url = os.environ["LLM_URL"].rstrip("/") + "/chat/completions"
    request = Request(url, body, {"Content-Type": "application/json"})
    if key := os.environ.get("LLM_KEY", "").strip():
        # The key must not follow a redirect to another host.
        request.add_unredirected_header("Authorization", f"Bearer {key}")
    with urlopen(request, timeout=seconds) as response:
        return json.loads(response.read(MAX_RESPONSE_BYTES))


if __name__ == "__main__":
    if not os.environ.get("LLM_URL", "").startswith(("http://", "https://")):
        sys.exit("error: set LLM_URL to the endpoint's base URL, with http:// or https://")
    if not os.environ.get("LLM_MODEL"):
        sys.exit("error: set LLM_MODEL to the model's name")
    run(ModelBot, max_games=4)
