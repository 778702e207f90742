"""The parts of a prior, each of which has its own check and its own width."""

from dataclasses import dataclass

GROUPS = ("first", "second")


def is_code(name: str) -> bool:
    """Whether a group's name is a number or a letter, which cannot stand as an adjective."""
    return len(name) == 1 or name.replace(".", "").lstrip("-").isdigit()


def group_called(name: str) -> str:
    """Such as "the placebo group", or "group 0"."""
    return f"group {name}" if is_code(name) else f"the {name} group"


@dataclass(frozen=True)
class Part:
    """The prior of one group, of one parameter, or of one group's parameter; by default, all of it.

    Attributes
    ----------
    groups
        "first", "second" or "both", once for each comparison that the part lies within.
    parameter
        "mean" or "variance", in a model that has both.
    """

    groups: tuple[str, ...] = ()
    parameter: str | None = None

    @classmethod
    def named(cls, name: str) -> "Part":
        """The part that has this `name`."""
        words = str(name).split()
        groups = tuple(word for word in words if word in (*GROUPS, "both"))
        rest = " ".join(words[len(groups) :])
        return cls(groups, None if rest in ("", "prior") else rest)

    @property
    def name(self) -> str:
        """What users call it in an argument or a key: "prior", "mean", "first" or "first mean"."""
        words = [*self.groups, self.parameter] if self.parameter else self.groups
        return " ".join(words) or "prior"

    def in_group(self, group: str) -> "Part":
        """This part of a group's own prior, as a part of the prior of a comparison."""
        return Part((group, *self.groups), self.parameter)

    def within(self, group: str) -> "Part | None":
        """The reverse of `in_group`, or None if this part leaves that group's prior out."""
        if self.groups and self.groups[0] not in (group, "both"):
            return None
        return Part(self.groups[1:], self.parameter)

    def includes(self, other: "Part") -> bool:
        pairs = zip(self.groups, other.groups, strict=False)
        same_groups = all(own in (theirs, "both") for own, theirs in pairs)
        return same_groups and self.parameter in (None, other.parameter)

    def describe(self, names: tuple[str, str]) -> str:
        """Such as "the variance" or "the placebo group's mean", given the names of two groups."""
        if not self.groups:
            return f"the {self.name}"
        group, rest = self.groups[0], Part(self.groups[1:], self.parameter)
        if group == "both":
            return "both groups" if rest == WHOLE else f"both groups' {rest.name}s"
        owner = group_called(names[GROUPS.index(group)])
        return owner if rest == WHOLE else f"{owner}'s {rest.name}"

    def describe_prior(self, names: tuple[str, str]) -> str:
        """Such as "prior for the variance", or just "prior" if that has one part."""
        return "prior" if self == WHOLE else f"prior for {self.describe(names)}"


WHOLE = Part()
