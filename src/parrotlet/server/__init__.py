"""Speech over HTTP, WebSocket and Wyoming."""
