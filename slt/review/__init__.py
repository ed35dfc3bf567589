"""The reviewer's project and all its logic, without a window."""
