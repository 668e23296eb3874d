"""A folder for each chapter. `lupi_book.contents` says what one holds, and finds them."""
