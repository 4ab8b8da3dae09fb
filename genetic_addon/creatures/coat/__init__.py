"""Reads each parent's coat, and paints one inherited coat over a whole hybrid."""
