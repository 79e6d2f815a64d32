from enum import StrEnum


class InterestVariant(StrEnum):
    """The models of typed interests. The letters are those of the article on interest vectors."""

    HYBRID = "hybrid"
    ONE_VECTOR = "one-vector"
    A = "a"
    J = "j"
    A_J = "a+j"
    B = "b"
    B_A = "b+a"

    @property
    def needs_language_model(self) -> bool:
        return self in (InterestVariant.B, InterestVariant.B_A)
