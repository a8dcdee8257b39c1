"""Results for outside the app: text, Markdown, LaTeX, HTML and SVG."""
