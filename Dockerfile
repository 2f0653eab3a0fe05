FROM python:3.13-slim
RUN useradd --create-home nearsight
WORKDIR /app
COPY requirements.txt .
RUN pip install --no-cache-dir -r requirements.txt
COPY . .
USER nearsight

# Numba's cache is good only for the kind of processor that it was made on. On another, the
# kernels compile again at first use.
ENV NUMBA_CACHE_DIR=/home/nearsight/kernels STREAMLIT_SERVER_HEADLESS=true
RUN python -c "from core.model.warming import warm_up_all; warm_up_all()"

EXPOSE 8501
HEALTHCHECK CMD ["python", "-c", "import urllib.request as u; u.urlopen('http://localhost:8501/_stcore/health')"]
CMD ["python", "-m", "core", "app", "--host", "0.0.0.0", "--port", "8501"]
