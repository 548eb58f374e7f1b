"""Made by `python -m tools.fit complex_exponential`."""

# ln 2 / (2 pi), for the largest float64.
TURNS_PER_DOUBLING = (
    "0x1.c3dc98f7e969bbb2d82160b957fbcf76384efb34752570d875c804ebaa7e3f29dba19bf26d22"
    "f92057d72dbf62fb88440e536cc0835bad48c3fea6ba432f1cd544d633b59f036cf1243456f76468"
    "a7d5a0900abd7a3e708effc572f1c7c17fb7f82ec188aa323d9dcc271169d408a0abab43090d7154"
    "9eedd67cd178b418a3a2c6958e894f98a463a97fp-4"
)
