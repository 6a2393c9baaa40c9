"""Our tokens as Kokoro spells them. Each becomes one or more of its characters, which is how durations come back."""

from collections.abc import Sequence

from parrotlet.text.tokens import END, START
from parrotlet.text.words import Phone

_STRESSES = ("", "ˈ", "ˌ")
_TONES = {3: "→", 4: "↗", 5: "↓", 6: "↘", 7: ""}
_INITIALS = "b=p p=pʰ m=m f=f d=t t=tʰ n=n l=l g=k k=kʰ h=x j=ʨ q=ʨʰ x=ɕ zh=ꭧ ch=ꭧʰ sh=ʂ r=ɻ z=ʦ c=ʦʰ s=s"
# The tone's arrow takes the place of the star.
_FINALS = (
    "a=a* ai=ai* an=a*n ang=a*ŋ ao=au* e=ɤ* ei=ei* en=ə*n eng=ə*ŋ er=ɚ* ii=ɨ* iii=ɨ* o=wo* ong=ʊ*ŋ ou=ou* "
    "i=i* ia=ja* ian=jɛ*n iang=ja*ŋ iao=jau* ie=je* in=i*n ing=i*ŋ iong=jʊ*ŋ iou=jou* "
    "u=u* ua=wa* uai=wai* uan=wa*n uang=wa*ŋ uei=wei* uen=wə*n ueng=wə*ŋ uo=wo* v=y* van=ɥɛ*n ve=ɥe* vn=y*n"
)
_MANDARIN = dict(f"zh:{pair}".split("=") for pair in f"{_INITIALS} {_FINALS}".split())


def spelled(phones: Sequence[Phone]) -> list[str]:
    """A string for each token."""
    return [_spelling(phone, before) for before, phone in zip([START, *phones], phones, strict=False)]


def _spelling(phone: Phone, before: Phone) -> str:
    if phone in (START, END):
        return "$"
    if phone.symbol not in _MANDARIN:  # English phones, marks and the space are Kokoro's own
        return _STRESSES[phone.tone] + phone.symbol
    if not phone.tone:
        return _MANDARIN[phone.symbol]
    interjection = phone.symbol == "zh:o" and (before.tone or before.symbol not in _MANDARIN)
    return ("ɔ*" if interjection else _MANDARIN[phone.symbol]).replace("*", _TONES[phone.tone])
