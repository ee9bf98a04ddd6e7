"""From a CSV, workbook, Parquet file or DataFrame to each tag's readings. `sensors.record` merges them."""
