steps:
  - [rule_engine, {rules: "$size$ = \"large\" AND $b$ > 1 => $a$\nTRUE => 0"}, [result, b]]
  - [rule_row_filter, {rules: "$b$ < 1.7 => TRUE"}, [a]]
  - [string_to_date, {columns: [spelt], date_format: "%d.%m.%Y"}, [a]]
  - [date_parts, {columns: [day], parts: [month, weekday]}, [day_month, day_weekday]]
  - [date_difference, {start: day, fixed_date: "2024-03-01"}, [difference, a]]
  - [binner, {columns: [a], method: quantiles, naming: numbers}, ["a (binned)", b]]
  - [category_to_number, {columns: [size]}, ["size (to number)", b]]
  - [smote, {column: size}, [a, b]]
