from pointers cimport Buffer, Longs, Text, as_longs, as_text
