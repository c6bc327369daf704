"""The letters and shapes that a PDF page draws, in the order in which it draws them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any
from unicodedata import normalize

from pdfminer.converter import PDFPageAggregator
from pdfminer.layout import LTChar, LTContainer
from pdfminer.pdfinterp import PDFPageInterpreter, PDFTextState
from pdfminer.pdftypes import dict_value, num_value
from pdfminer.psparser import literal_name
from pdfminer.utils import Matrix, Rect, apply_matrix_pt, mult_matrix
from pdfplumber.page import Page

from ingestion.readers.sources.pdf_clipping import Clip
from ingestion.readers.sources.pdf_phrases import LEFTWARDS, Phrase, Shape

# In points: a thinner shape is a rule, and a smaller picture an ornament.
THIN, SMALL = 3, 7
# A browser rounds to whole pixels, so a line that fits may pass its margin by this much.
SLACK = 1.3
UNNAMED = "\N{REPLACEMENT CHARACTER}"


@dataclass(slots=True, eq=False)
class Letter(Phrase):
    # Which of the page's strings it belongs to.
    string: int = 0
    colour: object = 0
    is_inkless: bool = False
    # It is outside a clipping path's box, or inside one that the path may not fill.
    is_clipped: bool = False
    may_be_clipped: bool = False
    # It crosses that box's right edge. A browser doesn't even draw the letters after it.
    is_at_edge: bool = False
    # Its direction, unless it runs across the page.
    turn: tuple[float, ...] = ()


class Drawing(PDFPageAggregator):
    """Takes the place of page.chars, which is slower and doesn't say which letters have no ink."""

    def __init__(self, page: Page) -> None:
        super().__init__(page.pdf.rsrcmgr)
        self.page = page
        self.strings = 0
        self.letters: list[Letter] = []
        self.shapes: list[Shape] = []
        self.has_clear_ink = False
        self.clip = Clip()
        self._string_of: dict[object, tuple[int, bool, Clip]] = {}
        _Interpreter(page.pdf.rsrcmgr, self).process_page(page.page_obj)
        self._across, self._down = page.mediabox[0], page.mediabox[1] + page.height
        for order, one in enumerate(_leaves(self.get_result())):
            if isinstance(one, LTChar):
                self.letters.append(self._letter(one, order))
            else:
                self.shapes.append(page.process_object(one) | {"order": order})
        self.pictures = [one for one in self.shapes if one["object_type"] == "image"]
        # Letters that were turned into outlines are many curves.
        self.has_outlines = sum(one["object_type"] == "curve" for one in self.shapes) > 20

    def render_string(self, textstate: PDFTextState, *rest: Any, **named: Any) -> None:
        count = len(self.cur_item)
        super().render_string(textstate, *rest, **named)
        chars = self.cur_item._objs[count:]
        string = self.strings, textstate.render in (3, 7), self.clip
        self._string_of.update(dict.fromkeys(chars, string))
        self.strings += bool(chars)

    def begin_figure(self, name: str, bbox: Rect, matrix: Matrix) -> None:
        super().begin_figure(name, bbox, matrix)
        matrix, edges = mult_matrix(matrix, self.ctm), [*map(num_value, bbox)]
        corners = product(edges[::2], edges[1::2])
        self.clip = self.clip.within([apply_matrix_pt(matrix, one) for one in corners])

    def handle_undefined_char(self, font: object, cid: int) -> str:
        return UNNAMED

    def _letter(self, char: LTChar, order: int) -> Letter:
        text, matrix = char.get_text(), char.matrix
        if text.isspace():
            text = " "
        elif not text.isascii() and LEFTWARDS.match(text):
            text = normalize("NFKC", text)[::-1]
        letter = Letter(
            text, char.x0 + self._across, char.x1 + self._across, self._down - char.y1, char.height
        )
        letter.order, letter.baseline = order, self._down - matrix[5]
        letter.string, letter.is_inkless, clip = self._string_of[char]
        across = min((char.x0 + char.x1) / 2, char.x1 - SLACK)
        letter.is_clipped = not clip.holds(max(across, char.x0), (char.y0 + char.y1) / 2)
        letter.is_at_edge = text != " " and char.x1 - clip.right > max(SLACK, char.size / 8)
        letter.may_be_clipped = clip.is_shaped and text.isalnum()
        letter.colour = char.graphicstate.ncolor
        if abs(matrix[1]) > abs(matrix[0]) / 10 or not char.upright:
            letter.turn = matrix[:4]
        return letter


class _Interpreter(PDFPageInterpreter):
    """Follows what pdfminer passes over: clipping paths, and transparency."""

    device: Drawing

    def get_current_state(self) -> Any:
        return super().get_current_state(), self.device.clip

    def set_current_state(self, state: Any) -> None:
        super().set_current_state(state[0])
        self.device.clip = state[1]

    def do_W(self) -> None:
        points = (one for step in self.curpath for one in zip(step[1::2], step[2::2], strict=True))
        if corners := [apply_matrix_pt(self.ctm, one) for one in points]:
            self.device.clip = self.device.clip.within(corners)

    do_W_a = do_W

    def do_Do(self, name: Any) -> None:
        self.do_q()
        super().do_Do(name)
        self.do_Q()

    def do_EI(self, picture: Any) -> None:
        self.do_q()
        super().do_EI(picture)
        self.do_Q()

    def do_gs(self, name: Any) -> None:
        """Note whether the page ever fills with a colour that is all but transparent."""
        states = dict_value(dict_value(self.resources).get("ExtGState"))
        state = dict_value(states.get(literal_name(name)))
        self.device.has_clear_ink |= num_value(state.get("ca", 1)) < 0.03


def box(shape: Shape) -> tuple[float, float, float, float]:
    return shape["x0"], shape["top"], shape["x1"], shape["bottom"]


def _leaves(container: Iterable[Any]) -> Iterator[Any]:
    for one in container:
        yield from _leaves(one) if isinstance(one, LTContainer) else [one]
