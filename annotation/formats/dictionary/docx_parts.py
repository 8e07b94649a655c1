"""The parts of a Word package that do not depend on the entries: styles, page layout, footer.

Lengths are in twentieths of a point, and font sizes in half points.
"""

_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    f'xmlns:r="{_RELATIONSHIPS}"'
)
_A4_PAGE = (
    '<w:footerReference w:type="default" r:id="footer"/><w:type w:val="continuous"/>'
    '<w:pgSz w:w="11906" w:h="16838"/><w:pgMar w:top="1134" w:right="1020" w:bottom="1134" '
    'w:left="1020" w:header="567" w:footer="567" w:gutter="0"/>'
)

DOCUMENT_START = f"{_DECLARATION}<w:document {_NAMESPACES}><w:body>"
TITLE_SECTION = f"<w:sectPr>{_A4_PAGE}</w:sectPr>"
DOCUMENT_END = (
    f'<w:sectPr>{_A4_PAGE}<w:cols w:num="2" w:sep="1" w:space="480"/></w:sectPr>'
    "</w:body></w:document>"
)

_EAST_ASIAN_FONTS = {"zh": ("SimSun", "zh-CN"), "ja": ("Yu Mincho", "ja-JP")}
_BOLD, _BLUE, _GREY = "<w:b/>", '<w:color w:val="1D5C8F"/>', '<w:color w:val="545B65"/>'

# By style id: the name, the paragraph properties and the run properties.
_PARAGRAPH_STYLES = {
    "Normal": ("Normal", "", ""),
    "Title": ("Title", "", f'{_BOLD}<w:sz w:val="44"/>'),
    "Subtitle": ("Subtitle", '<w:spacing w:after="240"/>', _GREY),
    "Heading1": (
        "heading 1",
        '<w:keepNext/><w:spacing w:before="240"/><w:jc w:val="center"/><w:outlineLvl w:val="0"/>',
        f'{_BOLD}<w:sz w:val="32"/>',
    ),
    "Entry": ("Entry", '<w:keepLines/><w:spacing w:before="160"/>', ""),
    "Sense": ("Sense", '<w:keepLines/><w:spacing w:before="50"/>', ""),
    "Subsense": ("Subsense", '<w:keepLines/><w:spacing w:before="30"/><w:ind w:left="113"/>', ""),
    "Collocations": ("Collocations", '<w:keepLines/><w:ind w:left="227"/>', ""),
    "Example": (
        "Example",
        '<w:keepLines/><w:ind w:left="567" w:hanging="227"/>',
        '<w:sz w:val="18"/>',
    ),
    "Footer": ("footer", '<w:jc w:val="center"/>', _GREY),
}
_CHARACTER_STYLES = {
    "Headword": f'{_BOLD}{_BLUE}<w:sz w:val="28"/>',
    "Reading": "",
    "Label": f"<w:i/>{_GREY}",
    "SenseNumber": _BOLD + _BLUE,
    "Relation": f'<w:caps/>{_BLUE}<w:sz w:val="15"/>',
    "Strong": _BOLD,
    "Translation": _GREY,
    "Source": f'{_GREY}<w:sz w:val="15"/>',
    "Provenance": '<w:vertAlign w:val="superscript"/>',
}


def build_static_parts(language: str) -> dict[str, str]:
    """Return the content of each part except word/document.xml, by name."""
    overrides = "".join(
        f'<Override PartName="/word/{name}.xml" ContentType="application/'
        f'vnd.openxmlformats-officedocument.wordprocessingml.{kind}+xml"/>'
        for name, kind in (("document", "document.main"), ("styles",) * 2, ("footer",) * 2)
    )
    parts = {
        "[Content_Types].xml": f'<Types xmlns="{_PACKAGE}/content-types"><Default Extension="rels" '
        f'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>{overrides}'
        "</Types>",
        "_rels/.rels": _format_relationships(officeDocument="word/document.xml"),
        "word/_rels/document.xml.rels": _format_relationships(
            styles="styles.xml", footer="footer.xml"
        ),
        "word/styles.xml": _format_styles(language),
        "word/footer.xml": f'<w:ftr {_NAMESPACES}><w:p><w:pPr><w:pStyle w:val="Footer"/></w:pPr>'
        '<w:fldSimple w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple></w:p></w:ftr>',
    }
    return {name: _DECLARATION + content for name, content in parts.items()}


def _format_relationships(**targets: str) -> str:
    relationships = "".join(
        f'<Relationship Id="{kind}" Type="{_RELATIONSHIPS}/{kind}" Target="{target}"/>'
        for kind, target in targets.items()
    )
    return f'<Relationships xmlns="{_PACKAGE}/relationships">{relationships}</Relationships>'


def _format_styles(language: str) -> str:
    font, locale = _EAST_ASIAN_FONTS.get(language, _EAST_ASIAN_FONTS["zh"])
    defaults = (
        '<w:docDefaults><w:rPrDefault><w:rPr><w:rFonts w:ascii="Times New Roman" '
        f'w:hAnsi="Times New Roman" w:eastAsia="{font}"/><w:sz w:val="20"/>'
        f'<w:lang w:val="en-GB" w:eastAsia="{locale}"/></w:rPr></w:rPrDefault></w:docDefaults>'
    )
    paragraph_styles = "".join(
        f'<w:style w:type="paragraph" w:default="{int(style == "Normal")}" w:styleId="{style}">'
        f'<w:name w:val="{name}"/><w:qFormat/><w:pPr>{paragraph}</w:pPr><w:rPr>{run}</w:rPr>'
        "</w:style>"
        for style, (name, paragraph, run) in _PARAGRAPH_STYLES.items()
    )
    character_styles = "".join(
        f'<w:style w:type="character" w:styleId="{style}"><w:name w:val="{style}"/><w:qFormat/>'
        f"<w:rPr>{run}</w:rPr></w:style>"
        for style, run in _CHARACTER_STYLES.items()
    )
    return f"<w:styles {_NAMESPACES}>{defaults}{paragraph_styles}{character_styles}</w:styles>"
