"""Figures as their authors published them."""

# Liang, Lu, Chen and Rao (2023), Table 1: six similarity sets, their mean, and Google analogies.
GRM_SIMILARITY = {
    "GRM": (35.57, 68.24, 24.20, 50.40, 23.83, 58.94, 43.53, 54.73),
    "LOVE": (38.38, 56.00, 26.51, 43.87, 26.65, 49.13, 40.09, 34.27),
    "BoS": (40.41, 48.99, 14.32, 39.15, 15.02, 40.22, 33.02, 39.78),
}

# The same, Table 2: CoNLL's F1 and ARK's accuracy, with every word imputed.
GRM_EVERY_WORD = {"GRM": (83.76, 85.85), "LOVE": (80.82, 79.64), "BoS": (76.72, 75.22)}

# Patel and Domeniconi (2023), Table 5: CRW by number of sentences.
CRW_COUNTS = (1, 2, 4, 8, 16, 32, 64, 128)
SUBATT_CRW = {
    "whole": (0.3366, 0.3655, 0.3943, 0.4256, 0.4462, 0.4609, 0.4673, 0.4719),
    "no-att": (0.2959, 0.3360, 0.3762, 0.4133, 0.4383, 0.4552, 0.4632, 0.4696),
    "no-pre": (0.2943, 0.3275, 0.3642, 0.4042, 0.4312, 0.4490, 0.4575, 0.4632),
    "no-pre-no-att": (0.1880, 0.2559, 0.3297, 0.3919, 0.4291, 0.4514, 0.4617, 0.4691),
}
