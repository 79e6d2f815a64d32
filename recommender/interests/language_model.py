"""A chat model behind any OpenAI-compatible endpoint, asked what an interest is about."""

import asyncio
import json
import logging
import re
from contextlib import closing
from dataclasses import dataclass, field

import httpx

log = logging.getLogger(__name__)

MOST_SUBTOPICS = 4
LONGEST_SUBTOPIC = 200

_INSTRUCTION = (
    "The user names something that they like to read about. Split it into at most "
    f"{MOST_SUBTOPICS} subtopics, in the user's language, and add nothing that they did not mean. "
    "Answer only with a JSON array of strings. Each string is one subtopic and a few keywords."
)
_JSON_ARRAY = re.compile(r"\[.*\]", re.DOTALL)
_FAILURES = (httpx.HTTPError, TimeoutError, ValueError, LookupError, TypeError, RecursionError)


@dataclass(frozen=True)
class LanguageModel:
    """A client that asks a chat endpoint for an interest's subtopics."""

    url: str
    """The base, such as http://127.0.0.1:8000/v1."""
    model: str
    api_key: str | None = field(default=None, repr=False)
    seconds: float = 10
    """For the whole of one question, however slowly the answer trickles in."""

    def subtopics(self, interest: str) -> list[str]:
        """Empty on a time-out, an error or nonsense. Blocks, so not for an event loop's thread."""
        try:
            # Unlike asyncio.run, closing a loop does not wait for a name look-up that hangs.
            with closing(asyncio.new_event_loop()) as loop:
                answer = loop.run_until_complete(self._complete(interest))
            array = _JSON_ARRAY.search(answer)
            subtopics = json.loads(array[0]) if array else []
        except httpx.HTTPStatusError as error:
            log.warning("The language model answered HTTP %d", error.response.status_code)
            return []
        except _FAILURES as error:
            # Only the type: the text of an error can quote the request's headers.
            log.warning("The language model gave no usable answer: %s", type(error).__name__)
            return []
        texts = (one.strip() for one in subtopics if isinstance(one, str))
        usable = [
            text for text in texts if 0 < len(text) <= LONGEST_SUBTOPIC and text.isprintable()
        ]
        return usable[:MOST_SUBTOPICS]

    async def _complete(self, interest: str) -> str:
        question = {
            "model": self.model,
            "temperature": 0,
            "max_tokens": 200,
            "messages": [
                {"role": "system", "content": _INSTRUCTION},
                {"role": "user", "content": interest},
            ],
        }
        # httpx's own time-outs start again with every byte.
        async with asyncio.timeout(self.seconds), httpx.AsyncClient(timeout=None) as client:
            response = await client.post(
                f"{self.url.rstrip('/')}/chat/completions",
                headers={"Authorization": f"Bearer {self.api_key}"} if self.api_key else None,
                json=question,
            )
        return str(response.raise_for_status().json()["choices"][0]["message"]["content"])
