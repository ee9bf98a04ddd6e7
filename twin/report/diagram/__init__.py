"""The flow diagram. `sheet.draw` takes these steps, all on one `grid`:

1. `services` reads what each line carries.
2. `layout` places the `symbols`: `runs` finds the rows, and `dot` spaces them.
3. `piping` chooses each line's ends, and `routing` the way between them.
4. `labels` writes the names, `strokes` turns the pipes into SVG, and `marks` shows the findings.
"""
