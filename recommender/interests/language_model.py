"""A chat model behind any OpenAI-compatible endpoint, asked what an interest is about."""

import json
import logging
import re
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


@dataclass(frozen=True)
class LanguageModel:
    url: str
    """The base, such as http://127.0.0.1:8000/v1."""
    model: str
    api_key: str | None = field(default=None, repr=False)
    seconds: float = 10

    def subtopics(self, interest: str) -> list[str]:
        """Empty on a time-out, an error or nonsense."""
        try:
            answer = self._complete(interest)
            array = _JSON_ARRAY.search(answer)
            subtopics = json.loads(array[0]) if array else []
        except (httpx.HTTPError, ValueError, LookupError, TypeError, RecursionError) as error:
            log.warning("The language model gave no usable answer: %s", type(error).__name__)
            return []
        texts = (one.strip() for one in subtopics if isinstance(one, str))
        usable = [
            text for text in texts if 0 < len(text) <= LONGEST_SUBTOPIC and text.isprintable()
        ]
        return usable[:MOST_SUBTOPICS]

    def _complete(self, interest: str) -> str:
        response = httpx.post(
            f"{self.url.rstrip('/')}/chat/completions",
            headers={"Authorization": f"Bearer {self.api_key}"} if self.api_key else None,
            json={
                "model": self.model,
                "temperature": 0,
                "max_tokens": 200,
                "messages": [
                    {"role": "system", "content": _INSTRUCTION},
                    {"role": "user", "content": interest},
                ],
            },
            timeout=self.seconds,
        )
        return str(response.raise_for_status().json()["choices"][0]["message"]["content"])
