"""Finds sentences, amounts, quantities, dates and times in Japanese and English, with their place in the original."""
