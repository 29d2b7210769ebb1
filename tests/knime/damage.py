"""Ways in which a file goes bad."""

from xml.etree import ElementTree

from hypothesis import strategies as st

# What no parser may take for markup, a formula or a variable.
ODD_TEXTS = ["<b>", "[red]", "$x$", r"$\frac$", "${x}", "=1+1", "{{x}}", "_hidden", "Ωμέγα Жук"]
FINITE = st.floats(allow_nan=False, allow_infinity=False)
_WORDS = ["", "0", "-1", "0.5", "2000000000", "9" * 30, "1e308", "1e999", "nan", "x", "true"]


@st.composite
def damaged_bytes(draw, content):
    """Cut, or with a byte changed, or with a stretch left out or written twice."""
    dice = draw(st.randoms(use_true_random=True))
    start = dice.randrange(len(content))
    end = start + dice.randint(1, 30)
    return dice.choice(
        [
            content[:start],
            content[:start] + dice.randbytes(1) + content[start + 1 :],
            content[:start] + dice.choice(_WORDS).encode() + content[start + 1 :],
            content[:start] + content[end:],
            content[:end] + content[start:],
        ]
    )


@st.composite
def damaged_xml(draw, content):
    """Still well formed, but with an element or an attribute lost, repeated or changed."""
    dice, root = draw(st.randoms(use_true_random=True)), ElementTree.fromstring(content)
    parent, child = dice.choice([(parent, child) for parent in root.iter() for child in parent])
    key = dice.choice(list(child.attrib) or ["key"])
    match dice.randrange(6):
        case 0:
            parent.remove(child)
        case 1:
            parent.append(child)
        case 2:
            child.attrib.pop(key, None)
        case 3:
            child.clear()
        case _ if (child.text or "").strip():
            child.text = dice.choice(_WORDS)
        case _:
            child.set(key, dice.choice(_WORDS))
    return ElementTree.tostring(root)
