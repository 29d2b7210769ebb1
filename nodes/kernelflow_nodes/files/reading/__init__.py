"""How the readers turn a file, as someone saved it, into a table.

`unpacking`, `formats` and `text_file` open a file. ARFF, JSON and Parquet then say what their cells
are. For the CSV Reader and the Excel Reader, that must be found out:

1. `csv_file` and `sheet` give a file's cells as rows of text. Everything after is shared.
2. From a sample of those rows, `shape` finds where the table and its header are, and `layout`
   what each column is called and holds. That is all that configuring a reader needs.
3. `building` gathers all the rows but the `footer`, `conversion` gives each column its type, and
   `doubts` says where that may have been wrong.

`source` is what the first step offers the others, and `number_styles` knows 3.14 from 3,14.
"""
