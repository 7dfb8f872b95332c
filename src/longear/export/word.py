"""The transcript as a Word document."""

import io
from datetime import UTC, datetime

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.oxml.text.paragraph import CT_P
from docx.shared import Cm, Pt, RGBColor

from longear.export.paragraphs import Article, Paragraph
from longear.export.view import View
from longear.export.wording import directed_runs, is_right_to_left

MARGIN = Cm(2.5)
TIME_COLUMN = Cm(1.8)  # The text hangs from it.
_GREY, _INK = RGBColor(0x66, 0x66, 0x66), RGBColor(0x1F, 0x2A, 0x44)
_WORD_2013 = "15"  # Any earlier version opens in "Compatibility Mode".
_EAST_ASIAN = ("zh", "yue", "ja", "ko")
_LONGEST_PROPERTY = 255  # characters


def document(view: View) -> bytes:
    """The summary, and then the paragraphs under their chapters' headings.

    All formatting is by named styles, so that a user can restyle or hide every time or name.
    """
    article = Article.of(view)
    file = _blank(article.title)
    file.add_heading(article.title, 0)
    if article.summary:
        file.add_heading(article.summary_heading, 1)
    entries = [(point, "Summary") for point in article.summary]
    for heading, body in article.chapters:
        entries.append((heading, "Heading1"))
        entries += [(each, "Speech" if each.language else "Sound") for each in body]
    # `add_paragraph` searches the document and the styles each time, which is slow for hours.
    end = file.element.body.sectPr
    for paragraph, style in entries:
        end.addprevious(_element(paragraph, style))
    saved = io.BytesIO()
    file.save(saved)
    return saved.getvalue()


def _element(paragraph: Paragraph, style: str) -> CT_P:
    element = OxmlElement("w:p")
    assert isinstance(element, CT_P)
    element.style = style
    if right_to_left := is_right_to_left(paragraph.text):
        element.get_or_add_pPr().append(OxmlElement("w:bidi"))
    _add_run(element, paragraph.time, "Time")
    element.add_r().add_tab()
    # Word takes a run's direction from its properties, and not from its letters.
    if paragraph.speaker:
        for text, direction in directed_runs(f"{paragraph.speaker}: ", right_to_left):
            _add_run(element, text, "Speaker", direction)
    for text, direction in directed_runs(paragraph.text, right_to_left):
        _add_run(element, text, None, direction, paragraph.language if style == "Speech" else None)
    return element


def _add_run(
    element: CT_P,
    text: str,
    style: str | None,
    right_to_left: bool = False,
    language: str | None = None,
) -> None:
    run = element.add_r()
    properties = run.get_or_add_rPr()
    if style:
        properties.style = style
    if right_to_left:
        properties.append(OxmlElement("w:rtl"))
    if language:  # It chooses the spelling checker and, in East Asia, the font.
        script = "eastAsia" if language in _EAST_ASIAN else "bidi" if right_to_left else "val"
        properties.append(OxmlElement("w:lang", {qn(f"w:{script}"): language}))
    run.add_t(text)


def _blank(title: str) -> Document:
    file = docx.Document()
    about = file.core_properties
    about.title, about.author, about.comments = title[:_LONGEST_PROPERTY], "", ""
    about.created = about.modified = datetime.now(UTC)
    for setting in file.settings.element.xpath(".//w:compatSetting[@w:name='compatibilityMode']"):
        setting.set(qn("w:val"), _WORD_2013)
    section = file.sections[0]
    section.left_margin = section.right_margin = MARGIN
    footer = section.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    footer._p.append(OxmlElement("w:fldSimple", {qn("w:instr"): "PAGE"}))
    _add_styles(file)
    return file


def _add_styles(file: Document) -> None:
    styles = file.styles
    styles["Normal"].font.name = "Calibri"
    for name in ("Title", "Heading 1"):
        styles[name].font.color.rgb = _INK
    styles["Heading 1"].paragraph_format.space_after = Pt(6)
    for name in ("Summary", "Speech", "Sound"):
        style = styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.base_style, style.paragraph_format.space_after = styles["Normal"], Pt(6)
    for name in ("Summary", "Speech", "Sound", "Heading 1"):
        layout = styles[name].paragraph_format
        layout.left_indent, layout.first_line_indent = TIME_COLUMN, -TIME_COLUMN
    styles["Sound"].font.italic, styles["Sound"].font.color.rgb = True, _GREY
    speaker = styles.add_style("Speaker", WD_STYLE_TYPE.CHARACTER).font
    speaker.bold = speaker.cs_bold = True
    time = styles.add_style("Time", WD_STYLE_TYPE.CHARACTER).font
    time.size, time.color.rgb = Pt(9), _GREY
