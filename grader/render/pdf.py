from grader.render.sheet.pdf import pdf, require_typst, source

__all__ = ["pdf", "require_typst", "source"]
