package handlers

import (
	"cmp"
	"net/http"
	"strconv"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

type metrics struct {
	registry *prometheus.Registry
	requests *prometheus.HistogramVec
}

func newMetrics(sockets *socketCount) *metrics {
	m := &metrics{registry: prometheus.NewRegistry(), requests: prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Name: "signoff_request_duration_seconds", Help: "Time to answer an HTTP request, any ?wait= included.", Buckets: []float64{0.001, 0.01, 0.1, 1, 10},
	}, []string{"route", "code"})}
	m.registry.MustRegister(m.requests, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: "signoff_sockets_open", Help: "Live pages."}, sockets.total))
	return m
}

// Metrics takes more collectors for /metrics.
func (s *Server) Metrics() prometheus.Registerer { return s.metrics.registry }

// The metrics name no person and quote nothing, so a scraper needs only a viewer's token.
func (s *Server) metricsRoute() {
	s.Handle(http.MethodGet, "/metrics", echo.WrapHandler(promhttp.HandlerFor(s.metrics.registry, promhttp.HandlerOpts{DisableCompression: true})))
}

// measure labels by route, so that no client can make up new series.
func (s *Server) measure(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		start := time.Now()
		err := next(c)
		if err != nil {
			s.fail(err, c)
		}
		if err != nil || c.Path() != "/ws" {
			s.metrics.requests.WithLabelValues(cmp.Or(c.Path(), "none"), strconv.Itoa(c.Response().Status)).Observe(time.Since(start).Seconds())
		}
		return nil
	}
}
