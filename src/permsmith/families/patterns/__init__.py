"""What hossas and the avoiders of any pattern of length three share: they are Dyck words."""
