from enum import StrEnum


class InterestVariant(StrEnum):
    """The ways to read typed interests. All but the first are the first article's."""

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
