"""Pretrained networks on CTranslate2: their conversion, and the neural engine."""
