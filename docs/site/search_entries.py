"""Index entries that put a result's heading, or a name's entry, first among the search's hits."""

import re

from docutils import nodes
from sphinx import addnodes
from sphinx.transforms import SphinxTransform

NUMBERED = re.compile(r"(Proposition|Lemma|Table)s? (\d)(?: (?:to|and) (\d))?\b")


EXAMPLES = {"normal_location": "Example 1", "bernoulli": "Example 2", "location_scale": "Example 3"}


class SearchEntries(SphinxTransform):
    default_priority = 800  # before Sphinx collects the entries

    def apply(self):
        entries = []
        for section in self.document.findall(nodes.section):
            if found := NUMBERED.match(section[0].astext()):
                kind, first, last = found.groups()
                if (kind == "Table") == (self.env.docname == "docs/replication"):
                    numbers = range(int(first), int(last or first) + 1)
                    entries += [(f"{kind} {number}", section["ids"][0]) for number in numbers]
        if example := EXAMPLES.get(self.env.docname.removeprefix("notebooks/")):
            entries.append((example, self.document.next_node(nodes.section)["ids"][0]))
        for signature in self.document.findall(addnodes.desc_signature):
            entries += [(name.replace("replicate.", "rb."), name) for name in signature["ids"]]
        main = [("single", words, target, "main", None) for words, target in entries]
        self.document += addnodes.index(entries=main)


def setup(app):
    app.add_transform(SearchEntries)
    return {"parallel_read_safe": True}
