"""A composed report as the bytes of each output format.

`formats` lists the renderers, each a module that turns a `Document` into files. They import little, since the
table is read before the data is. Charts are drawn, and the PDF is laid out, in the processes of `workers`.
"""
