"""Telling each giver their receivers, on slips or by mail, without telling the organiser."""
