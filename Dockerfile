FROM python:3.12-slim AS build
COPY . /source
RUN python -m venv /opt/parrotlet && /opt/parrotlet/bin/pip install --no-cache-dir /source

FROM python:3.12-slim
COPY --from=build /opt/parrotlet /opt/parrotlet
ENV PATH=/opt/parrotlet/bin:$PATH
USER 65534:65534
EXPOSE 8880 10200
HEALTHCHECK CMD ["python", "-c", "from urllib.request import urlopen; urlopen('http://127.0.0.1:8880/health')"]
# It will not start without PARROTLET_API_KEY, or --no-api-key after the image's name.
ENTRYPOINT ["parrotlet", "serve", "--host", "0.0.0.0"]
