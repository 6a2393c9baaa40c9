"""Speech as a service: OpenAI's endpoint, a WebSocket for agents, Wyoming, and a web page."""
